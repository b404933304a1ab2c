module github.com/isola/isola/integration

go 1.26.8
