package bytesize_test

import (
	"testing"

	"github.com/isola/isola/internal/bytesize"
)

func TestSet(t *testing.T) {
	for text, want := range map[string]string{
		"512M": "512M", "512mb": "512M", " 512 MiB": "512M", "1.5g": "1536M", "134217728": "128M", "2048kB": "2M", "1048577B": "1048577",
		"": "", "512": "", "0": "", "-1G": "", "M": "", "NaN": "", "1e30": "", "12X": "", "1,5G": "",
	} {
		var size bytesize.Size
		if err := size.Set(text); (err != nil) != (want == "") || err == nil && size.String() != want {
			t.Errorf("%q gave %v, %v; want %q", text, size, err, want)
		}
	}
}
