package payload

import (
	"regexp"
	"sync"
)

// LazyPattern compiles a regular expression when it is first used. One with a long
// counted repetition takes hundreds of kilobytes, which a gateway that never needs it should not hold.
func LazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
