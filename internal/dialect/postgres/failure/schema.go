package failure

var schema = forms{}
