. ./shop.sh
test "$(total 250 100)" = 350
