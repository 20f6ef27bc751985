cmake_minimum_required(VERSION 3.12)
project(storyteller C CXX)

find_package(milc REQUIRED)
milc_add_model(parts MODELS embeddings.mlmodelc chunk1.mlmodelc chunk2.mlmodelc head.mlmodelc)

add_executable(tell tell.cpp)
target_compile_features(tell PRIVATE cxx_std_17)
target_link_libraries(tell PRIVATE parts)
