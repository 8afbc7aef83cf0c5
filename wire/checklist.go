package wire

// Checklist is the launch checklist, gone through for one namespace.
type Checklist struct {
	Node   string  `json:"node" doc:"The one that answered. Secrets are looked for on it alone."`
	Checks []Check `json:"checks"`
}

// Check is one line of the checklist. It has passed if it has no Shortfalls.
type Check struct {
	Name       string   `json:"name"`
	Title      string   `json:"title" doc:"What should be so."`
	Shortfalls []string `json:"shortfalls" doc:"Where it is not, up to 100."`
	More       int      `json:"more,omitzero" doc:"How many were left out."`
	Remedy     string   `json:"remedy,omitempty"`
}
