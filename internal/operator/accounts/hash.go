package accounts

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"chatgateway/internal/lib/budget"
)

// The cost of a hash is fixed, and never taken from a row, so that memory has a bound.
const (
	hashKiB    = 19 << 10
	hashPasses = 2
	hashPrefix = "$argon2id$v=19$m=19456,t=2,p=1$"
	hashBytes  = 32
	saltBytes  = 16

	hashesAtOnce = 2
	hashWait     = 5 * time.Second
)

// hasher makes and checks hashes in the PHC string format, a few at a time.
type hasher struct{ room *semaphore.Weighted }

func newHasher() hasher { return hasher{semaphore.NewWeighted(hashesAtOnce)} }

func (h hasher) hash(ctx context.Context, password string) (string, error) {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // it never fails
	return h.withSalt(ctx, password, salt)
}

// matches takes as long for an empty hash, which nothing matches.
func (h hasher) matches(ctx context.Context, password, hash string) (bool, error) {
	encodedSalt, _, _ := strings.Cut(strings.TrimPrefix(hash, hashPrefix), "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encodedSalt) // a damaged one gives another hash
	again, err := h.withSalt(ctx, password, salt)
	return err == nil && subtle.ConstantTimeCompare([]byte(again), []byte(hash)) == 1, err
}

func (h hasher) withSalt(ctx context.Context, password string, salt []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, hashWait)
	defer cancel()
	if h.room.Acquire(ctx, 1) != nil {
		return "", fmt.Errorf("the password could not be checked: %w", budget.ErrSpent)
	}
	defer h.room.Release(1)
	// Keyboards differ in how they compose the same letters.
	key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, hashPasses, hashKiB, 1, hashBytes)
	encode := base64.RawStdEncoding.EncodeToString
	return hashPrefix + encode(salt) + "$" + encode(key), nil
}
