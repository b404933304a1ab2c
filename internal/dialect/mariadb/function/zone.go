package function

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // named zones must not depend on what the system has

	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/value"
)

// namedZones keeps those that have been loaded, since loading reads a file.
var namedZones sync.Map

// Zone returns the time zone of a name such as Europe/Paris, SYSTEM or +01:00.
func Zone(name string) (*time.Location, bool) {
	if strings.EqualFold(name, "SYSTEM") {
		return time.Local, true
	} else if zone, ok := namedZones.Load(name); ok {
		return zone.(*time.Location), true
	}
	var sign byte
	var hours, minutes uint16
	if _, err := fmt.Sscanf(name+";", "%c%d:%d;", &sign, &hours, &minutes); err == nil && (sign == '+' || sign == '-') {
		offset := int(hours)*60 + int(minutes)
		if sign == '-' {
			offset = -offset
		}
		return time.FixedZone(name, offset*60), minutes < 60 && offset > -13*60 && offset <= 13*60
	}
	if strings.EqualFold(name, "UTC") {
		return time.UTC, true
	} else if name == "" || name == "Local" || strings.Contains(name, ".") || strings.Contains(name, "//") {
		return nil, false
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		namedZones.Store(strings.Clone(name), zone)
	}
	return zone, err == nil
}

// convertZone leaves a time as it is where a TIMESTAMP could not hold it.
func convertZone(l *Library, args []expr.Expr) expr.Expr {
	t := value.Type{Kind: value.KindDateTime, Scale: timeScale(args[0])}
	args = []expr.Expr{l.Convert(args[0], t), l.Convert(args[1], Text), l.Convert(args[2], Text)}
	return expr.MapAll(args, t, func(v []value.Value) (value.Value, error) {
		from, knowsFrom := Zone(v[1].Str())
		to, knowsTo := Zone(v[2].Str())
		if !knowsFrom || !knowsTo || !v[0].Civil().OnCalendar() {
			return value.Null, nil
		} else if seconds := v[0].Civil().In(from).Unix(); seconds < 0 || seconds > math.MaxInt32 {
			return v[0], nil
		}
		return v[0].Rezone(from, to), nil
	})
}
