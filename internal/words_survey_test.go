package internal

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

const i18nPackage = module + "internal/lib/i18n"

// englishOnly begins a comment that excuses the declaration, statement or field after it, and says why.
const englishOnly = "// English only:"

// speaksOnlyEnglish matches the packages whose words go only to a terminal, a log or a program.
var speaksOnlyEnglish = regexp.MustCompile(
	`/internal/(app/(cli|server|demo)|store.*|web/metrics|tool/(compare|cronimport)|lib/(keyring|tokenfile)|.*test)$`)

// survey is what the code says.
type survey struct {
	phrases []phraseUse
	codes   map[i18n.Code]bool
	// faults are the places that say something in another way than by a phrase.
	faults []string
}

type phraseUse struct {
	place     string
	phrase    i18n.Phrase
	needsCode bool
}

var loadSurvey = sync.OnceValues(func() (*survey, error) {
	mode := packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	// These are the settings of a release's build, so what that has compiled serves here too.
	env := append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-trimpath")
	loaded, err := packages.Load(&packages.Config{Mode: mode, Env: env}, "./...")
	if err != nil {
		return nil, err
	}
	s := &survey{codes: map[i18n.Code]bool{}}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
		for _, file := range pkg.Syntax {
			(&fileSurvey{survey: s, pkg: pkg, file: file}).run()
		}
	}
	return s, nil
})

func surveyCode(t *testing.T) *survey {
	s, err := loadSurvey()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

type fileSurvey struct {
	*survey
	pkg  *packages.Package
	file *ast.File
	// excusedLines are those that follow an englishOnly comment.
	excusedLines map[int]bool
}

func (f *fileSurvey) run() {
	f.excusedLines = map[int]bool{}
	for _, group := range f.file.Comments {
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, englishOnly) }) {
			f.excusedLines[f.line(group.End())+1] = true
		}
	}
	ast.PreorderStack(f.file, nil, f.visit)
}

func (f *fileSurvey) visit(node ast.Node, parents []ast.Node) bool {
	if call, isCall := node.(*ast.CallExpr); isCall {
		f.checkCall(call, parents)
		if f.makesEnglish(call) && !f.isExcused(call, parents) && !isInErrorMethod(parents) {
			f.faults = append(f.faults, f.place(call)+": this turns a text or an error into English; use i18n.Of, or the reader's language")
		}
	}
	expr, isExpr := node.(ast.Expr)
	if !isExpr {
		return true
	}
	typed := f.pkg.TypesInfo.Types[expr]
	if typed.Value == nil || typed.Value.Kind() != constant.String {
		return true
	}
	text := constant.StringVal(typed.Value)
	switch typed.Type.String() {
	case i18nPackage + ".Phrase":
		if text != "" {
			f.phrases = append(f.phrases, phraseUse{place: f.place(expr), phrase: i18n.Phrase(text), needsCode: f.canBeStored(parents)})
		}
	case i18nPackage + ".Code":
		if text != "" && f.pkg.PkgPath != i18nPackage {
			f.codes[i18n.Code(text)] = true
		}
	case i18nPackage + ".Singular", "untyped string": // a constant is judged where it is used
	default:
		if isEnglish(text) && !f.isExcused(expr, parents) {
			f.faults = append(f.faults, fmt.Sprintf("%s: %q is not an i18n.Phrase", f.place(expr), text))
		}
	}
	return false
}

// checkCall finds phrases that are not constants, and those that are given too few or too many arguments.
func (f *fileSurvey) checkCall(call *ast.CallExpr, parents []ast.Node) {
	info := f.pkg.TypesInfo
	function := info.Types[call.Fun]
	if function.IsType() {
		if isPhrase(function.Type) && info.Types[call].Value == nil && f.pkg.PkgPath != i18nPackage && !f.isExcused(call, parents) {
			f.faults = append(f.faults, f.place(call)+": a phrase must be a constant")
		}
		return
	}
	signature, isFunction := function.Type.(*types.Signature)
	if !isFunction || !signature.Variadic() || call.Ellipsis.IsValid() {
		return
	}
	at := signature.Params().Len() - 2
	if at < 0 || !isPhrase(signature.Params().At(at).Type()) || signature.Params().At(at+1).Type().String() != "[]any" {
		return
	}
	if phrase := info.Types[call.Args[at]].Value; phrase != nil {
		wanted, given := len(verbsOf(constant.StringVal(phrase))), len(call.Args)-at-1
		if wanted != given {
			f.faults = append(f.faults, fmt.Sprintf("%s: %s takes %d arguments, not %d", f.place(call), phrase, wanted, given))
		}
	}
}

// makesEnglish reports whether a call gives the English words of something that could be said in any language.
func (f *fileSurvey) makesEnglish(call *ast.CallExpr) bool {
	callee, isFunction := typeutil.Callee(f.pkg.TypesInfo, call).(*types.Func)
	if !isFunction || f.pkg.PkgPath == i18nPackage {
		return false
	}
	name := callee.FullName()
	if name == "(error).Error" || name == "("+i18nPackage+".Text).String" {
		return true
	}
	if !strings.HasPrefix(name, "fmt.") {
		return false
	}
	wraps := name == "fmt.Errorf" && strings.Contains(types.ExprString(call.Args[0]), "%w")
	return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		argType := f.pkg.TypesInfo.TypeOf(arg).String()
		return argType == i18nPackage+".Text" || (argType == "error" && !wraps)
	})
}

func isInErrorMethod(parents []ast.Node) bool {
	declaration, isFunction := parents[1].(*ast.FuncDecl)
	return isFunction && declaration.Name.Name == "Error"
}

func isPhrase(t types.Type) bool { return t.String() == i18nPackage+".Phrase" }

// canBeStored reports whether a phrase is given to a function that makes a text or an error of it, and not words.
func (f *fileSurvey) canBeStored(parents []ast.Node) bool {
	if strings.Contains(f.pkg.PkgPath, "/web/console") {
		return false
	}
	if call, isCall := parents[len(parents)-1].(*ast.CallExpr); isCall {
		return f.pkg.TypesInfo.TypeOf(call).String() != "string"
	}
	return false
}

var (
	englishWords = regexp.MustCompile(`\b[A-Za-z][a-z]+[,:;]? [a-z]{2,}\b|%[sdqv] [a-z]{2,}\b|\b[a-z]{2,}[:;]? %[sdqvw]`)
	sqlWords     = regexp.MustCompile(`\b(SELECT|INSERT|UPDATE|DELETE|FROM|WHERE|AND|OR|ORDER BY|JOIN|int8)\b|\{(in|for|on) `)
	// notForPeople matches the functions whose strings are for a log, or are compared with text from outside.
	notForPeople = regexp.MustCompile(
		`log/slog|^regexp\.|^(strings|bytes)\.(Contains|Cut|Has|Index|EqualFold|Trim)|^\(time\.Time\)\.Format`)
)

func isEnglish(text string) bool {
	return englishWords.MatchString(text) && !sqlWords.MatchString(text)
}

func (f *fileSurvey) isExcused(node ast.Node, parents []ast.Node) bool {
	if speaksOnlyEnglish.MatchString(f.pkg.PkgPath) || f.excusedLines[f.line(node.Pos())] {
		return true
	}
	return slices.ContainsFunc(parents, func(parent ast.Node) bool {
		if f.excusedLines[f.line(parent.Pos())] {
			return true
		}
		call, isCall := parent.(*ast.CallExpr)
		if !isCall {
			return false
		}
		switch callee := typeutil.Callee(f.pkg.TypesInfo, call).(type) {
		case *types.Builtin:
			return callee.Name() == "panic"
		case *types.Func:
			return notForPeople.MatchString(callee.FullName())
		}
		return false
	})
}

func (f *fileSurvey) line(at token.Pos) int { return f.pkg.Fset.Position(at).Line }

func (f *fileSurvey) place(node ast.Node) string {
	at := f.pkg.Fset.Position(node.Pos())
	here, _ := os.Getwd()
	name, _ := filepath.Rel(here, at.Filename)
	return fmt.Sprintf("%s:%d", name, at.Line)
}

func TestEnglishIsToldFromOtherStrings(t *testing.T) {
	for text, want := range map[string]bool{
		"its target is paused": true, "cancelled by %s": true, "%d overdue": true,
		"application/json": false, "SELECT seq FROM tasks": false, "%s: %w": false,
	} {
		if isEnglish(text) != want {
			t.Errorf("isEnglish(%q) = %t", text, !want)
		}
	}
}
