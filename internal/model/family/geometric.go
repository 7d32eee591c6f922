package family

// The geometric family is the negative binomial with its size held at 1.
func geometricKind() kind {
	kind := negativeBinomialKind()
	kind.name = "geometric"
	kind.fit = func(spec Spec, column *Column) Family { return fitNegativeBinomial(spec, column, false) }
	return kind
}
