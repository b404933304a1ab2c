package web

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/isola/isola/internal/engine"
	"github.com/isola/isola/internal/session"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyLoopbackIsTaken(t *testing.T) {
	for address, want := range map[string]string{
		":80": "127.0.0.1:80", "localhost:0": "127.0.0.1:0", "[::1]:80": "[::1]:80",
		"0.0.0.0:80": "", "[::]:80": "", "192.0.2.1:80": "", "example.com:80": "", "80": "", "127.0.0.1:web": "", "": "",
	} {
		if got, err := Loopback(address); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", address, got, err)
		}
	}
}

func TestGuards(t *testing.T) {
	instance, err := session.Open(session.Options{Engine: engine.MariaDB})
	must(t, err)
	defer func() { must(t, instance.Close()) }()
	lab, err := Lab(t.Context())
	must(t, err)
	for api, app := range map[string]http.Handler{"api/menu": lab, "api/status": Dashboard(instance)} {
		site, err := Listen(t.Context(), ":0")
		must(t, err)
		defer site.Start(app)()
		own := "http://" + site.listener.Addr().String()
		for _, tc := range []struct {
			method, url, host, origin string
			want                      int
		}{
			{"GET", site.URL(), "", "", 200},
			{"GET", strings.TrimSuffix(site.URL(), "/"), "", "", 200},
			{"GET", site.URL() + api, "", own, 200},
			{"GET", site.URL() + api, "localhost:9", "http://localhost:9", 200},
			{"GET", own + "/", "", "", 403},
			{"GET", own + "/" + api, "", "", 403},
			{"GET", own + "/" + site.token + "x/" + api, "", "", 403},
			{"GET", site.URL() + api, "example.com", "", 403},
			{"GET", site.URL() + api, "localhost.example.com", "", 403},
			{"GET", site.URL() + api, "", "http://127.0.0.1:9", 403},
			{"GET", site.URL() + api, "", "null", 403},
			{"POST", site.URL() + api, "", own, 405},
		} {
			r, err := http.NewRequestWithContext(t.Context(), tc.method, tc.url, nil)
			must(t, err)
			if r.Host = tc.host; tc.origin != "" {
				r.Header.Set("Origin", tc.origin)
			}
			response, err := http.DefaultClient.Do(r)
			must(t, err)
			body, err := io.ReadAll(response.Body)
			must(t, err)
			must(t, response.Body.Close())
			if response.StatusCode != tc.want || response.Header.Get("Content-Security-Policy") != contentPolicy || strings.Contains(string(body), site.token) {
				t.Errorf("%+v: got %s, %v, %.80q", tc, response.Status, response.Header, body)
			}
		}
	}
}
