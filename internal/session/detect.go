package session

import "github.com/isola/isola/internal/detect"

// Detector returns the instance's detector, or nil if it was opened without one.
func (in *Instance) Detector() *detect.Detector { return in.detector }

// SetSource tells the detector about the session's statements from now on.
func (s *Session) SetSource(source detect.Source) { s.source = source }
