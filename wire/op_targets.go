package wire

// The calls on targets, beside those that every definition has.
var (
	OpTestTarget = Operation[None, TestMessage, TestResult]{
		ID: "testTarget", Method: "POST", Path: "/v1/targets/{name}/test",
		Summary: "Send one message at once, round the queue",
		Right:   RightOperate, Scoped: true, PathKind: KindTarget,
	}
)
