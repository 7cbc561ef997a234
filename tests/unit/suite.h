/* Each file of unit tests ends with SUITE(name, cmocka_unit_test(...), ...). */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* cmocka has a fail() of its own. Tests use fail_msg(). */
#undef fail
#include <cmocka.h>

void suite_register(const char *name, const struct CMUnitTest *tests, size_t count);

#define SUITE(name, ...) \
	static const struct CMUnitTest name##_tests[] = { __VA_ARGS__ }; \
	__attribute__((constructor)) static void register_##name(void) \
	{ \
		suite_register(#name, name##_tests, sizeof name##_tests / sizeof name##_tests[0]); \
	}
