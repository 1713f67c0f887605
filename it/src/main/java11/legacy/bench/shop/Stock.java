package legacy.bench.shop;

interface Stock {
  int count();
}
