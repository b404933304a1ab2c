module github.com/isola/isola/bench/embedded

go 1.26.8

require github.com/mattn/go-sqlite3 v1.14.53
