# make        builds the firmware
# make run    plays whistles.wav to it under QEMU

MILC = milc
BUILD = build
SOUND = whistles.wav

CPU = -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard
FLAGS = -std=c11 -Os -Wall -Wextra -Wconversion -ffunction-sections -fdata-sections
PLACEMENT = -DWHISTLE_WEIGHTS_SECTION='".model"' -DWHISTLE_WEIGHTS_ALIGN=256
LINKING = --specs=nano.specs -nostartfiles -T firmware.ld -Wl,--gc-sections,-Map=$(BUILD)/firmware.map

$(BUILD)/firmware.elf: main.c board.c board.h firmware.ld whistle.mlmodelc/model.mil \
		whistle.mlmodelc/weights/weight.bin
	$(MILC) compile whistle.mlmodelc --target cortex-m4 --with-runtime -o $(BUILD)/model
	arm-none-eabi-gcc $(CPU) $(FLAGS) $(PLACEMENT) $(LINKING) -I$(BUILD)/model -o $@ \
		main.c board.c $(BUILD)/model/*.c -lm

.PHONY: run
run: $(BUILD)/firmware.elf
	qemu-system-arm -M mps2-an386 -display none -monitor none -no-reboot -serial stdio \
		-kernel $< < $(SOUND)
