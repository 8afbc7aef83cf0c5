// Package catalog holds the translations. It is a package of its own, so that editing one does not recompile all that speaks.
package catalog

import "embed"

// Files has an entry for each phrase. common.yaml explains them.
//
//go:embed *.yaml
var Files embed.FS
