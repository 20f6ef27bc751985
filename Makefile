BUILD ?= build
CFLAGS ?= -O2 -g

all: $(BUILD)/milc
