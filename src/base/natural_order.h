/* The order of names as people expect it: leaf2 comes before leaf10. */
#pragma once

/* These return a negative number, zero or a positive one, as strcmp() does. */
int compare_naturally(const char *a, const char *b);
int compare_naturally_in_any_case(const char *a, const char *b);
