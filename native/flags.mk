# How all of the product's C is compiled.
CFLAGS ?= -O2
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wformat=2
HARDENING := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection
LINK_HARDENING := -Wl,-z,relro,-z,now,-z,noexecstack
override CPPFLAGS += -include ../glibc-baseline.h
