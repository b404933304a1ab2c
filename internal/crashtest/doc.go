// Package crashtest holds only tests. They cut the power and fail the disk under a mixed SQL load
// on every engine, and open data directories that earlier versions wrote.
package crashtest
