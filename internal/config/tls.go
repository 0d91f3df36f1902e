package config

import (
	"crypto/tls"
	"errors"
	"io/fs"
)

type tlsKeys struct {
	Cert string `yaml:"cert" validate:"required"`
	Key  string `yaml:"key" validate:"required"`
}

// certificate reads the pair of files that tls names.
func (b *builder) certificate(n *node) *tls.Certificate {
	var s tlsKeys
	if b.section(n, "tls", &s); s.Cert == "" || s.Key == "" {
		return nil
	}
	pair, err := tls.LoadX509KeyPair(b.resolve(s.Cert), b.resolve(s.Key))
	if err != nil {
		// The error is not shown whole: it would quote a key that was pasted in place of its path.
		problem := "they are not a certificate chain and its unencrypted key, in PEM"
		if missing, ok := errors.AsType[*fs.PathError](err); ok {
			problem = "one cannot be read (" + missing.Err.Error() + ")"
		}
		b.fault(n.line, "tls", "cert and key must be the paths of two files, and %s", problem)
		return nil
	}
	return &pair
}
