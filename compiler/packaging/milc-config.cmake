# find_package(milc) gives
#
#     milc_add_model(<target> MODELS <path>... [NAMES <name>...] [TARGET <milc target>]
#                    [WEIGHTS <mode>] [SHARED] [OPTIONS <option of `milc compile`>...])
#
# It makes a library of the models and the runtime, which the project's own toolchain compiles.
# The models are compiled again when their files change. It needs CMake 3.12 and the C language.

find_program(MILC_EXECUTABLE milc HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin"
             NO_CMAKE_FIND_ROOT_PATH)

# Sets `result` to the files that `milc compile` will write, as a dry run without weights shows.
function(milc_list_outputs result folder weights)
    set(trial "${folder}-trial")
    file(REMOVE_RECURSE "${trial}")
    execute_process(COMMAND "${MILC_EXECUTABLE}" compile ${ARGN} --weights none -o "${trial}"
                    RESULT_VARIABLE status ERROR_VARIABLE report)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "milc failed (${status}):\n${report}")
    endif()
    file(GLOB_RECURSE names RELATIVE "${trial}" "${trial}/*")
    file(REMOVE_RECURSE "${trial}")
    set(files "")
    foreach(name IN LISTS names)
        list(APPEND files "${folder}/${name}")
        if(NOT weights MATCHES "^(file|none)$" AND NOT name MATCHES "^milrt"
           AND name MATCHES "^(.*)\\.c$")
            list(APPEND files "${folder}/${CMAKE_MATCH_1}_weights.c")
        endif()
    endforeach()
    set(${result} "${files}" PARENT_SCOPE)
endfunction()

function(milc_add_model target)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "SHARED" "TARGET;WEIGHTS" "MODELS;NAMES;OPTIONS")
    if(NOT ARG_MODELS OR ARG_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: milc_add_model(<target> MODELS <path>... [...])")
    endif()

    set(arguments --with-runtime ${ARG_OPTIONS})
    set(inputs "${MILC_EXECUTABLE}")
    foreach(model IN LISTS ARG_MODELS)
        get_filename_component(model "${model}" ABSOLUTE)
        list(APPEND arguments "${model}")
        if(IS_DIRECTORY "${model}")
            file(GLOB_RECURSE files CONFIGURE_DEPENDS "${model}/*")
            list(APPEND inputs ${files})
        else()
            get_filename_component(parent "${model}" DIRECTORY)
            file(GLOB files CONFIGURE_DEPENDS "${parent}/weights/*")
            list(APPEND inputs "${model}" ${files})
        endif()
    endforeach()
    foreach(name IN LISTS ARG_NAMES)
        list(APPEND arguments --name "${name}")
    endforeach()
    if(ARG_TARGET)
        list(APPEND arguments --target "${ARG_TARGET}")
    endif()
    if(ARG_WEIGHTS)
        list(APPEND arguments --weights "${ARG_WEIGHTS}")
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-milc")
    milc_list_outputs(outputs "${folder}" "${ARG_WEIGHTS}" ${arguments})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${MILC_EXECUTABLE}")

    # milc leaves unchanged files alone, so a stamp records that it ran.
    add_custom_command(OUTPUT "${folder}.stamp" BYPRODUCTS ${outputs} DEPENDS ${inputs}
                       COMMAND "${MILC_EXECUTABLE}" compile ${arguments} -o "${folder}"
                       COMMAND "${CMAKE_COMMAND}" -E touch "${folder}.stamp"
                       COMMENT "Compiling the models of ${target} to C" VERBATIM)
    add_custom_target(${target}-milc-sources DEPENDS "${folder}.stamp")

    if(ARG_SHARED)
        add_library(${target} SHARED ${outputs})
    else()
        add_library(${target} STATIC ${outputs})
    endif()
    add_dependencies(${target} ${target}-milc-sources)
    target_include_directories(${target} PUBLIC "${folder}")
    # An archive's index misses a symbol that assembly defines in an object built for LTO.
    set_target_properties(${target} PROPERTIES C_STANDARD 11 INTERPROCEDURAL_OPTIMIZATION OFF)
    if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
        target_compile_options(${target} PRIVATE -ffp-contract=off -ffunction-sections
                               -fdata-sections $<$<CONFIG:>:-O2>)
        target_link_libraries(${target} PUBLIC m)
    endif()
    if(UNIX AND NOT ARG_TARGET MATCHES "^cortex-m")
        find_package(Threads REQUIRED)
        target_link_libraries(${target} PUBLIC Threads::Threads)
    endif()
endfunction()
