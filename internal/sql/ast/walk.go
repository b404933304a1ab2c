package ast

import "reflect"

// Contains reports whether a tree has a node of some type that passes a test.
func Contains[Node any](tree any, test func(*Node) bool) bool {
	var visit func(reflect.Value) bool
	visit = func(v reflect.Value) bool {
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			if v.IsNil() {
				return false
			}
			node, ok := v.Interface().(*Node)
			return ok && test(node) || visit(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				if visit(v.Index(i)) {
					return true
				}
			}
		case reflect.Struct:
			for i := range v.NumField() {
				if field := v.Field(i); field.CanInterface() && visit(field) {
					return true
				}
			}
		default:
		}
		return false
	}
	return visit(reflect.ValueOf(tree))
}
