# shellcheck shell=sh
# What the first process of every emulated host starts with. Each case leaves NAME.dat, NAME.status,
# NAME.err and its output NAME.csv in the shared folder.
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin LC_ALL=C.UTF-8
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
load () {
  while read -r module; do insmod "/modules/$module" 2> /dev/null; done < "/modules/$1"
}
load sharing
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 results /results
cd /data || exit
export TRACEFS=/sys/kernel/tracing

# The real symbol table would add megabytes to each file.
grep -E ' (_stext|_etext|schedule)$' /proc/kallsyms > /tmp/kallsyms
mount --bind /tmp/kallsyms /proc/kallsyms

# attempt NAME COMMAND...
attempt () {
  name=$1
  shift
  echo "case $name"
  "$@" < /dev/null >> "$name.csv" 2> "$name.err"
  echo $? > "$name.status"
  cat "$name.err"
}
record () { name=$1; shift; attempt "$name" kvmscope-cli record -o "$name.dat" "$@"; }
wait_for () { until grep -qs "$1" "$2"; do sleep 0.1; done; }
finish () {
  ls $TRACEFS/instances > instances-left.txt
  cp -r /data/* /results
  touch /results/complete
  umount /results
  poweroff -f
}
