package wire

// Role is what a token may do in its namespace.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"   // reads
	Producer Role = "producer" // reads, and makes and edits tasks
	Editor   Role = "editor"   // reads, and changes the definitions that are meant for operations staff
	Operator Role = "operator" // does all of those, and replays, resolves and pauses
	Admin    Role = "admin"    // also edits the other definitions, and tokens
)

// Roles lists every role.
func Roles() []Role { return []Role{Viewer, Producer, Editor, Operator, Admin} }

// NewToken asks for a token in the request's namespace.
type NewToken struct {
	Name string `json:"name" doc:"Who uses it. The audit log and each task's history show this."`
	Role Role   `json:"role"`
}

// Token describes a token.
type Token struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Role      Role   `json:"role"`
	CreatedAt Time   `json:"created_at"`
	CreatedBy string `json:"created_by"`
	Token     string `json:"token,omitempty" doc:"The token itself. It is shown once, when it is made."`
}

// NewNamespace asks for a namespace.
type NewNamespace struct {
	Name string `json:"name" doc:"Lower-case letters and digits, with single hyphens between them."`
}

// Namespace describes a namespace.
type Namespace struct {
	Name      string `json:"name"`
	CreatedAt Time   `json:"created_at"`
}
