package failure

var control = forms{}
