//go:build !linux && !darwin

package result

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
