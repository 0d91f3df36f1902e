package agents

import (
	"crypto/sha256"
	"fmt"
)

// Digest is a short mark by which a kind's state knows texts again, without holding them.
func Digest(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return fmt.Sprintf("%x", sum[:6])
}
