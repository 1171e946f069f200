# Builds liballot.so. java/linux/pom.xml runs this once javac has written the JNI header.
JAVA_HOME ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
TARGET ?= ../../java/linux/target

include ../flags.mk
SOURCES := service.c cputime.c files.c events.c processes.c spawn.c quotas.c filters.c users.c

$(TARGET)/native/liballot.so: $(SOURCES) bridge.h $(TARGET)/headers/allot_linux_sys_Native.h Makefile ../flags.mk
	mkdir -p "$(@D)"
	$(CC) -std=gnu11 -D_GNU_SOURCE -pthread -shared -fPIC -fvisibility=hidden $(WARNINGS) $(HARDENING) $(LINK_HARDENING) -Wl,-z,defs \
		-isystem "$(JAVA_HOME)/include" -isystem "$(JAVA_HOME)/include/linux" -I"$(TARGET)/headers" \
		$(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o "$@.part" $(SOURCES)
	mv "$@.part" "$@"

.PHONY: specimen
specimen: $(TARGET)/test-classes/specimen

$(TARGET)/test-classes/specimen: test/specimen.c Makefile
	mkdir -p "$(@D)"
	$(CC) -std=gnu11 -D_GNU_SOURCE -pthread $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o "$@" $<
