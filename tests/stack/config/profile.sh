echo 'Welcome back! {"quota": "97%"}'
echo 'warning: setlocale: cannot change locale' >&2
printf 'You have no mail, and this line has no end'
