package syntax

import (
	"strings"

	"github.com/sqlc-dev/marino/charset"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/value"
)

// DefaultCollation is utf8mb4_general_ci.
const DefaultCollation = value.PaddedFold

// A NamedCollation is a collation with MariaDB's name and number for it.
type NamedCollation struct {
	value.Collation
	Name string
	ID   int
}

// Collations lists those that Isola has. The first of each character set is its default.
var Collations = []NamedCollation{
	{value.Binary, "binary", 63},
	{value.PaddedFold, "utf8mb4_general_ci", 45},
	{value.PaddedCase, "utf8mb4_bin", 46},
	{value.Exact, "utf8mb4_nopad_bin", 1070},
	{value.Unicode400, "utf8mb4_unicode_ci", 224},
	{value.Unicode520, "utf8mb4_unicode_520_ci", 246},
	{value.BasicPlane | value.PaddedFold, "utf8mb3_general_ci", 33},
	{value.BasicPlane | value.PaddedCase, "utf8mb3_bin", 83},
	{value.BasicPlane | value.Exact, "utf8mb3_nopad_bin", 1107},
	{value.BasicPlane | value.Unicode400, "utf8mb3_unicode_ci", 192},
	{value.BasicPlane | value.Unicode520, "utf8mb3_unicode_520_ci", 214},
	{value.Latin1 | value.Latin1Swedish, "latin1_swedish_ci", 8},
	{value.Latin1 | value.Latin1Bytes, "latin1_bin", 47},
	{value.Latin1 | value.Latin1General, "latin1_general_ci", 48},
	{value.Latin1 | value.Latin1GeneralCase, "latin1_general_cs", 49},
	{value.ASCII | value.PaddedFold, "ascii_general_ci", 11},
	{value.ASCII | value.PaddedCase, "ascii_bin", 65},
	{value.ASCII | value.Exact, "ascii_nopad_bin", 1089},
}

// marino refuses the names of collations that it has not been told of.
func init() {
	for _, c := range Collations {
		if _, err := charset.GetCollationByName(c.Name); err != nil {
			charset.AddCollation(&charset.Collation{ID: c.ID, Name: c.Name, CharsetName: strings.Replace(CharsetOf(c.Collation), "mb3", "", 1)})
		}
	}
}

// CollationNames spells each collation.
var CollationNames = func() map[value.Collation]string {
	names := map[value.Collation]string{}
	for _, c := range Collations {
		names[c.Collation] = c.Name
	}
	return names
}()

// Charset returns the usual name of a character set.
func Charset(name string) string {
	if name = strings.ToLower(name); name == "utf8" {
		return "utf8mb3"
	}
	return name
}

// CharsetOf returns the name of a collation's character set.
func CharsetOf(c value.Collation) string {
	set, _, _ := strings.Cut(CollationNames[c], "_")
	return set
}

// CharsetDefault returns a character set's default collation, if Isola has the set.
func CharsetDefault(name string) (value.Collation, bool) {
	for _, c := range Collations {
		if CharsetOf(c.Collation) == Charset(name) {
			return c.Collation, true
		}
	}
	return 0, false
}

// Collation returns the collation of a name, if Isola has it.
func Collation(name string) (value.Collation, bool) {
	if set, rules, found := strings.Cut(name, "_"); found {
		name = Charset(set) + "_" + rules
	}
	for _, c := range Collations {
		if strings.EqualFold(name, c.Name) {
			return c.Collation, true
		}
	}
	return 0, false
}

func mustCollation(name string) value.Collation {
	collation, ok := Collation(name)
	if !ok && strings.Contains(name, "_0900_") { // MySQL's
		refuse(failure.UnknownCollation.New(name))
	}
	refuseIf(!ok, "the collation "+name)
	return collation
}

// mustCharset returns a character set's default collation.
func mustCharset(name string) value.Collation {
	collation, ok := CharsetDefault(name)
	refuseIf(!ok, "the character set "+name)
	return collation
}

// collationIn returns the collation of a name, which must belong to the character set if one is named.
func collationIn(set, name string) value.Collation {
	collation := mustCollation(name)
	if set != "" && Charset(set) != CharsetOf(collation) {
		refuse(failure.CollationMismatch.New(CollationNames[collation], Charset(set)))
	}
	return collation
}
