package console

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"sync"
)

//go:embed assets
var assetFiles embed.FS

// bundles are what pages load. Each joins the files that its patterns match.
var bundles = map[string][]string{
	"console.css": {"assets/base.css", "assets/parts.css", "assets/pages/*.css"},
	"console.js":  {"assets/htmx/*.js", "assets/*.js"},
	"icon.svg":    {"assets/icon.svg"},
}

type asset struct {
	content []byte
	// place has a hash of the content, so a browser can keep it for good.
	place string
}

var assets = sync.OnceValue(func() map[string]asset {
	all := map[string]asset{}
	for name, patterns := range bundles {
		var content []byte
		for _, pattern := range patterns {
			files, _ := fs.Glob(assetFiles, pattern) // they are embedded
			for _, file := range files {
				data, _ := assetFiles.ReadFile(file)
				content = append(append(content, data...), '\n')
			}
		}
		all[name] = asset{content, fmt.Sprintf("assets/%s?v=%.6x", name, sha256.Sum256(content))}
	}
	return all
})

func assetPlace(name string) string { return assets()[name].place }

// types spares asking the host, whose table may lack them.
//
// English only: these are media types.
var types = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

func (c *console) routeAssets() {
	for name := range bundles {
		c.mux.HandleFunc("GET /assets/"+name, func(w http.ResponseWriter, r *http.Request) {
			a := assets()[name]
			w.Header().Set("Content-Type", types[path.Ext(name)])
			if r.URL.RequestURI() == "/"+a.place {
				// English only: this is a header.
				w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
			}
			_, _ = w.Write(a.content) // a visitor who has gone cannot be told
		})
	}
}
