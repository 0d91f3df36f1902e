package sqlstore

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

var firstTable = regexp.MustCompile(`\b(?:FROM|INTO|UPDATE)\s+"?\w+"?`)

// statementError is the failure of one statement, before any commit.
type statementError struct {
	statement string
	cause     error
}

// Error names the statement by its verb and its first table. Arguments may hold anyone's words, and stay out.
func (e statementError) Error() string {
	verb, _, _ := strings.Cut(strings.TrimSpace(e.statement), " ")
	words := append([]string{verb}, strings.Fields(firstTable.FindString(e.statement))...)
	return strings.Join(slices.Compact(words), " ") + ": " + e.cause.Error()
}

func (e statementError) Unwrap() error { return e.cause }

// failedAt blames a statement for err, unless an earlier one is to blame.
func failedAt(statement string, err error) error {
	if err == nil || StatementFailed(err) {
		return err
	}
	return statementError{statement, err}
}

// StatementFailed reports that a transaction ended at one of its statements, and so certainly stored nothing.
func StatementFailed(err error) bool {
	_, failed := errors.AsType[statementError](err)
	return failed
}
