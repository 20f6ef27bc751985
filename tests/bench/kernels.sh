# Prints MIL programs that exercise one kernel each. They are built with --weights random.

blob() {
    echo "$1(BLOBFILE(path = string(\"@model_path/weight.bin\"), offset = uint64($((64 * $2)))))"
}

# weight FORMAT SHAPE NUMBER defines wNUMBER. SHAPE is "rows, depth".
weight() {
    rows=${2%%,*}
    case $1 in
    fp16) op="const()[val = $(blob "tensor<fp16, [$2]>" "$3")]" ;;
    int8) op="constexpr_blockwise_shift_scale(data = $(blob "tensor<int8, [$2]>" "$3"),
              scale = $(blob "tensor<fp16, [$rows, 1]>" $(($3 + 100))))" ;;
    lut*) bits=${1#lut}
        op="constexpr_lut_to_dense(indices = $(blob "tensor<uint$bits, [$2]>" "$3"),
            lut = $(blob "tensor<fp16, [$((rows / 16)), 1, $((1 << bits)), 1]>" $(($3 + 100))))" ;;
    esac
    echo "tensor<fp16, [$2]> w$3 = $op;"
}

# linear_program FORMAT TOKENS...: a function tN for each count. The weights outgrow any cache.
linear_program() {
    format=$1
    shift
    echo "program(1.3) {"
    for tokens; do
        type="tensor<fp16, [$tokens, 4096]>"
        echo "func t$tokens<ios18>($type x0) {"
        layer=1
        while [ $layer -le 24 ]; do
            weight "$format" "4096, 4096" $layer
            echo "$type x$layer = linear(x = x$((layer - 1)), weight = w$layer);"
            layer=$((layer + 1))
        done
        echo "} -> (x24);"
    done
    echo "}"
}

# conv_function NAME SIDE IN OUT KERNEL GROUPS: between two pointwise convolutions, so that it
# meets its input and output as a network would have them.
conv_function() {
    image() { echo "tensor<fp16, [1, $1, $2, $2]>"; }
    echo "func $1<ios18>($(image 8 "$2") x) {
        $(image "$3" "$2") a = conv(x = x, weight = $(blob "tensor<fp16, [$3, 8, 1, 1]>" 1));
        tensor<fp16, [$4, $(($3 / $6)), $5, $5]> measured =
            const()[val = $(blob "tensor<fp16, [$4, $(($3 / $6)), $5, $5]>" 2)];
        $(image "$4" "$2") b = conv(x = a, weight = measured, groups = int32($6),
                                    pad_type = string(\"same\"));
        $(image "$4" "$2") c = relu(x = b);
        $(image 1 "$2") y = conv(x = c, weight = $(blob "tensor<fp16, [1, $4, 1, 1]>" 3));
    } -> (y);"
}

conv_program() {
    echo "program(1.3) {"
    conv_function narrow_3x3 160 16 16 3 1
    conv_function middle_3x3 80 64 64 3 1
    conv_function wide_3x3 20 256 256 3 1
    conv_function expand_1x1 56 24 144 1 1
    conv_function reduce_1x1 28 192 32 1 1
    conv_function depthwise_3x3 56 144 144 3 144
    echo "}"
}
