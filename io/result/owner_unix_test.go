//go:build unix

package result

import (
	"os"
	"syscall"
	"testing"

	"github.com/netfit/netfit/sbm"
)

func TestForceKeepsOwnerAndGroup(t *testing.T) {
	dir, user, group := copyOfSaved(t), 4321, 8765
	if os.Geteuid() != 0 { // only root gives files away, but anybody may pick another of their groups
		groups := must(os.Getgroups())
		if len(groups) == 0 {
			t.Skip("the user has no other group")
		}
		user, group = os.Geteuid(), groups[len(groups)-1]
	}
	check(t, os.Chown(dir, user, group))
	check(t, Save(t.Context(), dir, fitSample(t, "karate.csv", sbm.Options{}), Options{Force: true}))
	if got := must(os.Stat(dir)).Sys().(*syscall.Stat_t); int(got.Uid) != user || int(got.Gid) != group {
		t.Errorf("the directory belongs to %d:%d, want %d:%d", got.Uid, got.Gid, user, group)
	}
}
