package family

import "math"

const logMeanName = "log_mean"

// The log-normal family is the Gaussian one over the values' logarithms.
func lognormalKind() kind {
	return kind{
		name: "lognormal", needs: "a number above 0",
		holds: func(_ *Spec, value float64) bool { return value > 0 },
		fit:   func(spec Spec, column *Column) Family { return fitGaussian(spec, column, true) },
		load:  func(spec Spec) Distribution { return newGaussian(spec, true) },
	}
}

// reportLognormal adds the values' own mean to the mean and standard deviation
// of their logarithms.
func reportLognormal(location, deviation Parameter) []Parameter {
	location.Name, deviation.Name = logMeanName, "log_sd"
	se := math.Hypot(location.SE, deviation.Value*deviation.SE)
	return []Parameter{exponentiated(meanName, location.Value+square(deviation.Value)/2, se, 0), location, deviation}
}
