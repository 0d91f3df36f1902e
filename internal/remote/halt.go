package remote

import "context"

type haltKey struct{}

// WithHalt returns a send's context. halted returns an error once its words must no longer start on their way.
func WithHalt(ctx context.Context, halted func() error) context.Context {
	return context.WithValue(ctx, haltKey{}, halted)
}

// Halted is asked before each further call of one send that a party would see, such as a second try in a
// plainer form. Its error is the send's, and says that a person has taken over meanwhile.
func Halted(ctx context.Context) error {
	if halted, ok := ctx.Value(haltKey{}).(func() error); ok {
		return halted()
	}
	return nil
}
