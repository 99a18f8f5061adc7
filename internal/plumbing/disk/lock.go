package disk

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// NewLock returns a lock on a file. NFS locks only a file that is open for writing.
//
// Taking it can fail, as it does on some Lustre mounts. Callers then go on, in files of their own.
func NewLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

// Once calls create unless path exists. Processes that want the same path take turns by a lock file,
// so that one of them makes it. Where there are no locks several may, and create is told so.
func Once(ctx context.Context, path, lockPath string, create func(locked bool) error) error {
	if Exists(path) {
		return nil
	}
	if err := errors.Join(MakeParent(path), MakeParent(lockPath)); err != nil {
		return err
	}
	lock := NewLock(lockPath)
	defer lock.Close()
	locked, _ := lock.TryLockContext(ctx, 100*time.Millisecond)
	if ctx.Err() != nil || Exists(path) {
		return ctx.Err()
	}
	if err := create(locked); !Exists(path) {
		return err
	}
	return nil
}
