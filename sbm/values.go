package sbm

// ValueModel describes how the edge values were modelled.
type ValueModel struct {
	Family string `json:"family"`
	// RunnerUp is the next best family where the choice was automatic, and
	// Margin is how many nats longer its description was.
	RunnerUp string  `json:"runner_up,omitempty"`
	Margin   float64 `json:"margin,omitempty"`
}
