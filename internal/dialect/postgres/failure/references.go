package failure

var references = forms{}
