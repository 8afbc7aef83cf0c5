// Package runbooks builds these pages into the binary, so that an alert can link to its own. It is no part of Duly's API.
package runbooks

import "embed"

// Files are METRIC.md and METRIC.zh-CN.md.
//
//go:embed *.md
var Files embed.FS
