package outbound

import (
	"crypto/tls"
	"crypto/x509"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// TLS is the setting "tls". Certificates are given as text, so that a definition cannot read the server's files.
type TLS struct {
	CA         string       `json:"ca,omitzero" doc:"The authorities to trust, as PEM text. The default is the system's."`
	Cert       string       `json:"cert,omitzero" doc:"A client certificate, as PEM text."`
	Key        secret.Value `json:"key,omitzero" doc:"The client certificate's private key, as PEM text."`
	ServerName string       `json:"server_name,omitzero" doc:"The name that the server's certificate must have. The default is the host that is dialled."`
}

// Config checks the settings. Without any, it gives nil.
func (t *TLS) Config() (*tls.Config, error) {
	if t == nil {
		return nil, nil
	}
	config := &tls.Config{ServerName: t.ServerName, MinVersion: tls.VersionTLS12}
	if t.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(t.CA)) {
			return nil, problem.Field("tls.ca", "holds no certificate; give PEM text or ${secret.NAME}, not a file's name")
		}
	}
	switch {
	case t.Cert == "" && t.Key == "":
		return config, nil
	case t.Cert == "":
		return nil, problem.Field("tls.cert", "is required with tls.key")
	case t.Key == "":
		return nil, problem.Field("tls.key", "is required with tls.cert")
	}
	pair, err := tls.X509KeyPair([]byte(t.Cert), []byte(t.Key))
	if err != nil {
		return nil, problem.Field("tls.cert",
			"does not make a pair with tls.key; give a certificate and its unencrypted key, each as PEM text or ${secret.NAME}")
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}
