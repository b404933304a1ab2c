package definition

import (
	"strings"

	"github.com/isola/isola/internal/dialect/postgres/datum"
	"github.com/isola/isola/internal/value"
)

// Type writes a type as a column's definition has it.
func (p Printer) Type(t value.Type) string { return p.ModifiedType(t, datum.Modifier(t)) }

// lengthWord is what a string's or a numeric's modifier is offset by.
const lengthWord = 4

// ModifiedType writes a type with a modifier in the catalog's form, which is negative for none.
func (p Printer) ModifiedType(t value.Type, modifier int) string {
	switch base := datum.Base(t); {
	case strings.HasSuffix(t.Name, "[]"):
		return p.ModifiedType(datum.Element(base), modifier) + "[]"
	case datum.IsEnum(t):
		return p.enumName(t)
	case modifier < 0 && base == datum.Bpchar:
		return "bpchar" // plain "character" means character(1)
	case modifier < 0:
	case base == datum.Numeric:
		return "numeric" + inParentheses((modifier-lengthWord)>>16, (modifier-lengthWord)&0xffff)
	case base == datum.Varchar || base == datum.Bpchar:
		return datum.Name(t) + inParentheses(modifier-lengthWord)
	case strings.HasPrefix(datum.Name(t), "time"):
		return strings.Replace(datum.Name(t), " ", inParentheses(modifier)+" ", 1)
	}
	return datum.Name(t)
}

func (p Printer) enumName(t value.Type) string {
	for _, e := range p.Database.Enums {
		if e.Number == uint64(datum.OID(t)) {
			if i := p.Database.FindEnum(e.Name, p.Path); i >= 0 && p.Database.Enums[i].Number == e.Number {
				return Quote(e.Name)
			}
			return Quote(e.Schema) + "." + Quote(e.Name)
		}
	}
	return datum.Name(t)
}
