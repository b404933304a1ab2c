package failure

var concurrency = forms{}
