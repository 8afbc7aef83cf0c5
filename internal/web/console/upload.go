package console

import (
	"encoding/base64"
	"errors"
	"io"
	"net/http"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

const (
	maxUploadBytes = 10 << 20
	// maxUploadFormBytes has room for a new file, the one that it replaces, and the other fields.
	maxUploadFormBytes = maxUploadBytes + maxUploadBytes*4/3 + 1<<20
)

// upload is a form's file. It is never on the server's disk: each page hands it back in a hidden field, so any node can take the next step.
type upload struct {
	Name    string
	content []byte
}

// Kept is the value of that field.
func (u upload) Kept() string { return base64.RawURLEncoding.EncodeToString(u.content) }

// readUpload reads a multipart form. Its file is the one that was chosen, or else the one that was kept.
func (v *visit) readUpload() (u upload, err error) {
	tooLarge := problem.FieldStatus(http.StatusRequestEntityTooLarge, "file",
		"The file is over %d MiB. Split it, or import it from the command line.", maxUploadBytes>>20)
	if v.r.ContentLength > maxUploadFormBytes {
		return u, tooLarge
	}
	if err := v.admitBody(maxUploadFormBytes); err != nil {
		return u, err
	}
	err = v.r.ParseMultipartForm(maxUploadFormBytes)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return u, tooLarge
	} else if err != nil {
		return u, problem.New(http.StatusBadRequest, "The upload was cut short. Choose the file again.")
	}
	v.form = v.r.MultipartForm.Value
	if file, header, none := v.r.FormFile("file"); none == nil {
		defer file.Close()
		u.Name = header.Filename
		u.content, err = io.ReadAll(io.LimitReader(file, maxUploadBytes+1))
	} else {
		u.Name = v.Value("kept_name")
		u.content, err = base64.RawURLEncoding.DecodeString(v.Value("kept"))
	}
	switch {
	case len(u.content) > maxUploadBytes:
		return upload{}, tooLarge
	case err != nil || u.Name == "":
		return upload{}, problem.Field("file", "Choose a file.")
	}
	return u, nil
}
