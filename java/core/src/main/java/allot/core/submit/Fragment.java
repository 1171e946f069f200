package allot.core.submit;

import allot.core.Place;

/** Lines of a submit description that come from an option or a variable, and not from a file. */
record Fragment(String text, Place place) {}
