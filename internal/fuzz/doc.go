// Package fuzz holds the fuzz targets for all that Isola itself parses, and the tests of its limits.
//
// They share one package because a binary that is instrumented for coverage is slow to build.
package fuzz
