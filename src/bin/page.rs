fn main() {
    probetime::mount_page();
}
