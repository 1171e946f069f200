# Builds allot, allot-sh and the programs for HTCondor into $(OUT). JAVA_HOME is the Java of last resort at run time.
OUT ?= target
JAVA_HOME ?= /usr/lib/jvm/default-java
include ../flags.mk
WRAPPER_CFLAGS := -std=gnu11 -D_GNU_SOURCE -fPIE $(WARNINGS) $(HARDENING) \
	-ffunction-sections -fdata-sections \
	-DBUILD_JAVA_HOME='"$(JAVA_HOME)"'

# Without the dynamic loader a job starts sooner, and the caller's LD_PRELOAD stays out.
if_it_links = $(shell echo 'int main(void) { return 0; }' | \
	$(CC) -fPIE $1 -xc - -o $(OUT)/probe$$$$ 2>/dev/null && rm $(OUT)/probe$$$$ && echo $1)
STATIC = $(or $(call if_it_links,-static-pie),$(call if_it_links,-static),-pie)

PROGRAMS := allot allot-sh $(addprefix allot-htcondor-,cron hook wrapper)
OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(filter-out $(PROGRAMS:=.c),$(wildcard *.c)))

.PHONY: all clean
all: $(addprefix $(OUT)/,$(PROGRAMS))

$(addprefix $(OUT)/,$(PROGRAMS)): $(OUT)/%: $(OUT)/%.o $(OBJECTS)
	$(CC) $(STATIC) $(LINK_HARDENING) -Wl,--gc-sections $(LDFLAGS) -o $@ $^

$(OUT)/%.o: %.c $(wildcard *.h) Makefile ../flags.mk | $(OUT)
	$(CC) $(WRAPPER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(OUT):
	mkdir -p $@

clean:
	rm -rf $(OUT)
