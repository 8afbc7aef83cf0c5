package wire

// Problem is an error reply, as RFC 9457 lays it out.
type Problem struct {
	Type   string       `json:"type,omitempty"`
	Title  string       `json:"title"`
	Status int          `json:"status"`
	Detail string       `json:"detail" doc:"The cause and the remedy."`
	Code   string       `json:"code,omitempty" doc:"Names the cause for programs, whatever its words. Of several faults, it is the first one's."`
	Errors []FieldError `json:"errors,omitempty" doc:"The fields at fault, if any are."`
	// MoreErrors counts the faults that Errors leaves out.
	MoreErrors int `json:"more_errors,omitempty" doc:"How many more faults there are than errors lists."`
}

// FieldError says what is wrong with one field.
type FieldError struct {
	Field   string `json:"field" doc:"A path such as tasks[3].at."`
	Message string `json:"message"`
	Code    string `json:"code,omitempty" doc:"Names the fault for programs, whatever its words."`
}

func (p *Problem) Error() string { return p.Detail }
