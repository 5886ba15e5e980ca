package shell

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Outline says how to show a script. It only points into the text, so a view of it can lose nothing.
type Outline struct {
	// Breaks is where each command of a compound line starts, in order.
	Breaks []Break
	// Marks may nest. One comes after the mark that holds it.
	Marks []Mark
}

// Break is an offset at which a new line starts, and how many groups, loops and pipes lie around it.
type Break struct{ Offset, Depth int }

// Mark is a range of the text that plays one role.
type Mark struct {
	Start, End int
	Role       Role
}

// Role is the part that some text plays in a script.
type Role uint8

// The roles.
const (
	Argument Role = iota
	Program
	Operator
	Quoted
	Expansion
	Comment
)

// NewOutline reads a script for display. It gives false for one that is too long or does not parse.
func NewOutline(source string) (Outline, bool) {
	if len(source) > maxBytes {
		return Outline{}, false
	}
	statements, err := parse(source, syntax.KeepComments(true))
	if err != nil {
		return Outline{}, false
	}
	var o Outline
	o.list(statements, 0)
	syntax.Walk(&syntax.File{Stmts: statements}, o.markNode)
	o.Breaks = slices.DeleteFunc(o.Breaks, func(b Break) bool { return b.Offset >= len(source) })
	slices.SortStableFunc(o.Breaks, func(a, b Break) int { return cmp.Compare(a.Offset, b.Offset) })
	o.Marks = slices.DeleteFunc(o.Marks, func(m Mark) bool { return m.Start >= m.End || m.End > len(source) })
	return o, true
}

func (o *Outline) breakAt(at syntax.Pos, depth int) {
	if at.IsValid() {
		o.Breaks = append(o.Breaks, Break{int(at.Offset()), depth})
	}
}

func (o *Outline) list(statements []*syntax.Stmt, depth int) {
	for _, statement := range statements {
		o.breakAt(statement.Pos(), depth)
		o.compound(statement, depth)
	}
}

// header is a list whose first command stays beside its keyword, as the condition of an if does.
func (o *Outline) header(statements []*syntax.Stmt, depth int) {
	if len(statements) > 0 {
		o.compound(statements[0], depth)
		o.list(statements[1:], depth+1)
	}
}

// compound breaks the commands inside one apart. Those in a substitution stay in their word.
func (o *Outline) compound(statement *syntax.Stmt, depth int) {
	switch node := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		o.compound(node.X, depth)
		o.breakAt(node.OpPos, depth+1)
		o.compound(node.Y, depth+1)
	case *syntax.Subshell:
		o.header(node.Stmts, depth)
	case *syntax.Block:
		o.list(node.Stmts, depth+1)
		o.breakAt(node.Rbrace, depth)
	case *syntax.IfClause:
		for clause := node; clause != nil; clause = clause.Else {
			if clause != node {
				o.breakAt(clause.Position, depth)
			}
			o.header(clause.Cond, depth)
			o.list(clause.Then, depth+1)
		}
		o.breakAt(node.FiPos, depth)
	case *syntax.WhileClause:
		o.header(node.Cond, depth)
		o.list(node.Do, depth+1)
		o.breakAt(node.DonePos, depth)
	case *syntax.ForClause:
		o.list(node.Do, depth+1)
		o.breakAt(node.DonePos, depth)
	case *syntax.CaseClause:
		for _, item := range node.Items {
			o.breakAt(item.Pos(), depth+1)
			o.header(item.Stmts, depth+1)
		}
		o.breakAt(node.Esac, depth)
	case *syntax.FuncDecl:
		o.compound(node.Body, depth)
	case *syntax.TimeClause:
		if node.Stmt != nil {
			o.compound(node.Stmt, depth)
		}
	}
}

func (o *Outline) mark(from, to syntax.Pos, role Role) {
	o.Marks = append(o.Marks, Mark{int(from.Offset()), int(to.Offset()), role})
}

func (o *Outline) markOperator(at syntax.Pos, operator string) {
	o.Marks = append(o.Marks, Mark{int(at.Offset()), int(at.Offset()) + len(operator), Operator})
}

func (o *Outline) markNode(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		o.mark(node.Pos(), node.End(), Argument)
		if len(node.Args) > 0 {
			o.mark(node.Args[0].Pos(), node.Args[0].End(), Program)
		}
	case *syntax.DeclClause:
		o.mark(node.Variant.Pos(), node.Variant.End(), Program)
	case *syntax.BinaryCmd:
		o.markOperator(node.OpPos, node.Op.String())
	case *syntax.Redirect:
		o.markOperator(node.OpPos, node.Op.String())
	case *syntax.SglQuoted, *syntax.DblQuoted:
		o.mark(node.Pos(), node.End(), Quoted)
	case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp:
		o.mark(node.Pos(), node.End(), Expansion)
	case *syntax.Comment:
		o.mark(node.Pos(), node.End(), Comment)
	}
	return true
}
