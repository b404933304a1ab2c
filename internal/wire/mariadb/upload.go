package mariadb

import (
	"bytes"
	"io"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
)

// An upload reads the messages in which a client sends a file. An empty one ends it.
type upload struct {
	*resultWriter
	unread []byte
	err    error
}

// Upload implements plan.Uploader.
func (w *resultWriter) Upload(name string) (io.Reader, error) {
	if !w.has(mysql.CLIENT_LOCAL_FILES) {
		return nil, failure.LocalFilesOff.New()
	}
	w.begin()
	w.out = append(append(w.out, mysql.LocalInFile_HEADER), name...)
	w.end()
	w.from, w.broken = -1, w.flush()
	w.upload = &upload{resultWriter: w, err: w.broken}
	return w.upload, w.broken
}

func (u *upload) Read(b []byte) (int, error) {
	if len(u.unread) == 0 && u.err == nil {
		u.socket.ExpectWithin(u.session.Settings().IdleTimeout)
		message, err := u.read(u.instance.Globals().MaxMessage)
		if u.unread = bytes.Clone(message); err != nil { // a wait for a lock may reuse the socket's buffer
			// A connection that is cut must not look like the file's end.
			u.unread, u.err, u.broken = nil, failure.MalformedPacket.New(), err
		} else if len(message) == 0 {
			u.err = io.EOF
		}
	}
	n := copy(b, u.unread)
	u.unread = u.unread[n:]
	return n, u.err
}

// endUpload passes the rest of a file: the client reads no answer until it has sent all.
func (w *resultWriter) endUpload() {
	if w.upload != nil {
		_, _ = io.Copy(io.Discard, w.upload) // a failure is in broken
		w.upload = nil
	}
}
