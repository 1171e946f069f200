# Builds the helpers of the tests of faults. java/e2e/pom.xml runs this; none is shipped.
TARGET ?= ../../java/e2e/target/faults
include ../flags.mk
FLAGS := -std=gnu11 -D_GNU_SOURCE -O2 $(WARNINGS)

.PHONY: all
all: $(TARGET)/crash.so $(TARGET)/directory.so $(TARGET)/witness

# Fortified headers would define some of the functions that these libraries replace.
$(TARGET)/%.so: %.c Makefile
	mkdir -p "$(@D)"
	$(CC) $(FLAGS) -U_FORTIFY_SOURCE -pthread -shared -fPIC -o "$@" $< -ldl

$(TARGET)/witness: witness.c Makefile
	mkdir -p "$(@D)"
	$(CC) $(FLAGS) -o "$@" $<
