package vrsgd

// selectionMoves is the number of minibatches in an epoch of a SelectionSchedule.
const selectionMoves = 16

// SelectionSchedule is the schedule for finding which parameters an [L1]
// penalty sets to zero, among n independent items.
//
// A parameter stays zero only while its gradient is below its weight τ. Under
// an [IndependentSchedule] the gradient's noise alone exceeds any τ that spares
// small effects. This schedule has the same step, but each snapshot takes in
// all items, and so do an epoch's inner steps, in large minibatches.
func SelectionSchedule(n int, alpha float64) Schedule {
	s := IndependentSchedule(n, alpha)
	for i := range s.Classes {
		s.Classes[i].InnerSteps, s.Classes[i].SnapshotBatch = float64(n), float64(n)
	}
	s.Minibatch = n / selectionMoves
	return s
}
