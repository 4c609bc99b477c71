for file in tests/*.sh; do
  sh -e "$file" || { echo "$file failed" && exit 1; }
done
